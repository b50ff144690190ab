"""The values of a `status` column: whether a document has a result, and if not, why."""

OK = "ok"
NO_TEXT = "no_text"
NO_TOKENS = "no_tokens"
NO_KNOWN_TERMS = "no_known_terms"
NO_SHARES = "no_shares"
MISSING_COVARIATE = "missing_covariate"

STATUSES = (OK, NO_TEXT, NO_TOKENS, NO_KNOWN_TERMS, NO_SHARES, MISSING_COVARIATE)
