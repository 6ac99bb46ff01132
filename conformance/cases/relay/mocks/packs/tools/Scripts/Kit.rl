import json
export let origin = "another pack"
export func sizes() { return json.load("Sizes.json") }
