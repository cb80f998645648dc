"""Running a render: passes, threads and progress."""
