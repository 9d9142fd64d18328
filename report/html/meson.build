# Adds the embedded page to report_generated.
