"""Syncing a workspace with its git remote. git only carries the files; merging and writing them happens here."""
