#!/bin/sh
exec ld.bfd --allow-multiple-definition -o "$@"
