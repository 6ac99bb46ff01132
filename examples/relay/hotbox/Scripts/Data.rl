// Fits the stock hopper with a detector tag, for a tenth more.

func modifyDefinitions(context) {
    context.modify("rr/hopper", (hopper) => {
        let definition = hopper["definition"]
        definition["basePrice"] = (definition["basePrice"] * 1.1).round()
        definition["hasDetectorTag"] = true
    })
}
