"""The browser app: a server on loopback, and the pages that only work with it."""
