#!/usr/bin/env python3
"""What an engineer would write instead of `pixlog diff`: a full join of two frames' rays.

    duckdb_diff.py A B

Both were made by `baselines.py duckdb`. It only counts, forgives no rounding, and leaves out the
candidates.
"""
import sys

import duckdb

COLUMNS = "ox oy oz tmin dx dy dz t mask flags as_index status reason instance geometry primitive"


def main(a: str, b: str) -> None:
    differs = " OR ".join(f"a.{name} <> b.{name}" for name in COLUMNS.split())
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{a}' AS one (READ_ONLY); ATTACH '{b}' AS two (READ_ONLY)")
        print(db.execute(f"""SELECT site, count(*), count_if(b.id IS NULL), count_if(a.id IS NULL),
                count_if({differs})
            FROM one.queries a FULL JOIN two.queries b USING (subcall, site, x, yz, invocation)
            GROUP BY site""").fetchall())


if __name__ == "__main__":
    main(*sys.argv[1:])
