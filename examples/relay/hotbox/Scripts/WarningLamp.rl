// A car's script: lights the component named by the parameter "lamp" while a bearing is hot.
var watch = null

func onModelLoad(car) {
    let lamp = car.components[parameters["lamp"]]
    watch = car.properties.observe("hotbox", true, (isHot) => { lamp.enabled = isHot == true })
}

func onModelUnload(car) { watch?.dispose() }
