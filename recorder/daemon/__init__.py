"""The recorder process: takes events from capture through the gate to the store."""
