"""Where each value lies in a row, a message and the operation frame."""
