from matchyard.api import *  # noqa: F403
