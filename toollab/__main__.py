from toollab.cli import main

raise SystemExit(main())
