"""What the audio model learns from: labelled and synthesized clips, and the ways in which they are varied."""
