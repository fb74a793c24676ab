"""What is made of results: reports, scores and diagnoses."""
