"""Every screen in Chromium, on a small and a large installation."""
