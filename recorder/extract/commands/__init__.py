"""What a command line sets out to do, and how two lines compare."""
