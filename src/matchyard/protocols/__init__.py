"""The protocols in which a referee and a program talk."""
