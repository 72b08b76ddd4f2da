#!/bin/bash
# Splits WORK_DIR/stage into three RPM packages. `make rpm` stages the files and sets the variables.
#
#   build-rpm.sh WORK_DIR OUTPUT_DIR
set -euo pipefail

work=$(realpath "$1")
mkdir -p "$2"
rpmbuild -bb --quiet --nodeps --dbpath "$work/database" "$(dirname "$0")/libpfm-rs.spec" \
	--define "_topdir $work" --define "stage $work/stage" --define "notices ${NOTICES:?}" \
	--define "pfm_version ${VERSION:?}" --define "pfm_release ${RELEASE:?}" --define "pfm_provides ${LIBPFM_VERSION:?}"
rm -f "$2"/libpfm-rs-*.rpm
mv -v "$work"/RPMS/*/*.rpm "$2"
