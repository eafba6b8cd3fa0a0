"""Shows a ranking to people: as text, and as a page."""
