"""How large a link is: mean differences, odds ratios and hazard ratios, as an ordinary regression gives them."""
