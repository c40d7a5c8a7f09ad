"""The weights that learning leaves behind: how they are stored, and how search uses them."""
