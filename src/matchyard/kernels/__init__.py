"""The compiled inner loops, built from native/. The Python rules are their authority."""
