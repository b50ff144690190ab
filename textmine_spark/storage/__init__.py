"""Files, published results and saved models."""
