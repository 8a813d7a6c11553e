"""From a failure and what ran after it to a verdict."""
