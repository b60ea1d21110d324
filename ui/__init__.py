"""The entry points and the widgets that pages are made of."""
