"""What the studio knows of practice: targets, attempts, the gauge and clients' records. Nothing here draws."""
