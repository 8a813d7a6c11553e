"""Finding secrets in text and replacing them with markers. ``masker`` runs the rules, one module for each kind."""
