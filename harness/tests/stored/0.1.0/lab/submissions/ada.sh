#!/bin/sh
exec ld.bfd -o "$@"
