"""The Build page: the settings panel and the run bar."""
