"""Links with LTO, which `linkmodel.link.lto` explains. Other links import only `detect`."""
