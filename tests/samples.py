"""Made-up corpora whose topics are known."""

import numpy as np

TEA, TREES = ["tea", "jam", "bun"], ["oak", "elm", "ash"]

FIVE_SENTENCES = [
    "I eat carrots and apples for lunch.",
    "Soup of apples and carrots makes a good lunch.",
    "Puppies and rabbits are fluffy pets.",
    "My fluffy puppies chase the rabbits.",
    "The fluffy rabbits eat carrots.",
]


def tea_and_trees():
    """Twenty documents about tea, then twenty shorter ones about trees."""
    random = np.random.default_rng(0)
    return [
        " ".join(random.choice(words, size)) for words, size in [(TEA, 12), (TREES, 8)] for _ in range(20)
    ]


def planted(documents, length, alpha, terms, beta=0.05):
    """Draw from LDA's own model. Returns the tokens, the topics by terms, and the documents' shares."""
    random = np.random.default_rng(0)
    topics = random.dirichlet([beta] * terms, len(alpha))
    shares = random.dirichlet(alpha, documents)
    names = np.array([f"w{number}" for number in range(terms)], object)
    tokens = [names[random.choice(terms, length, p=mixture @ topics)].tolist() for mixture in shares]
    return tokens, topics, shares
