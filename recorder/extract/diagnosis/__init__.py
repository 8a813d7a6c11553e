"""From one command's output to the lines that name its cause."""
