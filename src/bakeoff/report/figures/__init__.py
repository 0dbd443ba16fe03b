"""Each function draws one kind of figure, as many pages of it as its panels need."""
