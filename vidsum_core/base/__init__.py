"""What every other part needs: errors, whole files, locks, keys, URLs and options."""
