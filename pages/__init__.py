"""One short file for each screen."""
