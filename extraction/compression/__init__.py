"""A ranking as the texts that the language model reads: an excerpt of the page, and its labelled values."""
