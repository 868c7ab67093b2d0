"""What every part uses: errors, limits, files, tables, reports, progress and compiled loops."""
