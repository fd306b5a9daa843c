"""How much each sample matters."""
