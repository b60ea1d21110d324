"""The built-in models: they run on this computer and need no key."""
