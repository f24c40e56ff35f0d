"""What chance would give: null distributions, Karlin-Altschul statistics and false discoveries."""
