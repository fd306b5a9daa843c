"""`vidsum open`: the pages of an output folder, served for editing."""
