"""Ways of turning a puzzle and a work budget into candidate grids."""
