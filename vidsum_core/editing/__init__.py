"""Choosing an edit: where a cut may fall, and which clips fill the budget."""
