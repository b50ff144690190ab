"""From text to tokens: normalisation, word boundaries, stop lists and vocabularies."""
