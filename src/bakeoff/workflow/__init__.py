"""What the rules need: file names, fingerprints, resources and job launching."""
