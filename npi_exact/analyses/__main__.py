"""Print the JSON Schema of all results, which ships as `report/schema.json`."""

import json

from npi_exact.analyses.result import json_schema

if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
