"""What a program says, in the form that engines take."""
