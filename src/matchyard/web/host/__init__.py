"""The web app of an open contest. It faces strangers, so every route says who may use it."""
