"""Topic models: latent Dirichlet allocation by Gibbs sampling, or by Spark MLlib."""
