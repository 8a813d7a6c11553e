"""From commands to conclusions: the diagnosis of one output, then attempts and fixes."""
