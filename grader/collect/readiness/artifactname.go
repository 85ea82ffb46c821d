package readiness

import (
	"regexp"
	"strings"
)

// anyVersion stands where a name had a version.
const anyVersion = "{version}"

const (
	commitHash = `g?[0-9a-f]{7,64}`
	// versionSuffix is what may follow the numbers of a version: a stage, a revision, a build or a commit.
	versionSuffix = `(?:[-.+~_]` + commitHash + `\b|[-.+~_]?(?:snapshot|release|final|alpha|beta|preview|nightly|canary|dirty|incompatible|build|post|dev|pre|rc|ga)\d*\b` +
		`|[-.+~_]?(?:rc|post|dev|ubuntu|deb|el|fc|sp|cr|[abmpruv])\d+|[-.+~]\d+|[a-z]\b)*`
	archiveEnding = `\.(?:[jwehar]ar|[hj]pi|whl|egg|gem|nupkg|crate|deb|rpm|apk|aab|ipa|msi|dmg|vsix|xpi|crx|appimage|snap|flatpak|pkg|phar|pyz|pex|msix|conda|zip|t[gbx]z|tar(?:\.\w+)?)$`
)

var (
	dottedVersion = regexp.MustCompile(`(?i)(?:\bv)?\d+(?:\.\d+)+` + versionSuffix)
	// buildID is a commit or a hash of content, between the other parts of a name.
	buildID = regexp.MustCompile(`(^|[-._@])(` + commitHash + `)($|[-._])`)
	// buildNumber is a version of one number, which only an archive's name can be trusted to end in.
	buildNumber = regexp.MustCompile(`(?i)([-_])v?\d+` + versionSuffix + `(` + archiveEnding + `)`)
	// artifactFile is a file that is built or fetched, where a version does not tell one source from another.
	artifactFile = regexp.MustCompile(`(?i)` + archiveEnding + `|\.(?:[cm]?js|css|map|so|dll|dylib|exe|bin|wasm|pom|gemspec|nuspec|egg-info|gz|iso|img|(?:cdx|spdx|sbom)\.\w+)$|^[^.]*$|\.\d[^.]*$|\.so\.`)
	// releaseFile is a file of any type that is named for a release. A migration is named for one too, but stays.
	releaseFile = regexp.MustCompile(`(?i)[a-z][-_.]v?\d+\.\d+\.\d+`)
	// joinedVersion has no dots, which only an archive's name can be trusted to mean as one.
	joinedVersion = regexp.MustCompile(`(?i)([-_])v?\d+(?:_\d+)+(.*` + archiveEnding + `)`)
	// bundleHash is Vite's, Rollup's or esbuild's hash of content, unless it reads as words.
	bundleHash = regexp.MustCompile(`^(.+[-.])([\w-]{8})(\.(?:[cm]?js|css)(?:\.map)?)$`)
	plainWords = regexp.MustCompile(`^(?:[A-Z]?[a-z]{2,}[-_]?)+\d*$|^[^A-Z]*$`)

	imageDigest = regexp.MustCompile(`@sha\d+[:-][0-9a-f]+`)
	// imageTag also takes the system that Trivy names after an image.
	imageTag = regexp.MustCompile(`^([a-z0-9][a-z0-9_-]+):(\w[\w.+-]*)(?: \(.*\))?$`)

	advisoryID = regexp.MustCompile(`^(?:CVE|GHSA|XRAY)-`)
)

// unversionedPath returns the name that a scanned file or image keeps from one build to the next.
func unversionedPath(location string) string {
	segments := strings.Split(imageDigest.ReplaceAllString(location, ""), "/")
	for i, name := range segments {
		last := i == len(segments)-1
		// Before the last segment, a colon with no digit after it is that of a scheme, as in pkg:npm/left-pad.
		if image := imageTag.FindStringSubmatch(name); image != nil && (last || strings.ContainsAny(image[2], "0123456789")) {
			name = image[1]
		}
		if !last || artifactFile.MatchString(name) || releaseFile.MatchString(name) && !strings.HasSuffix(name, ".sql") {
			name = unversionedName(name)
		}
		segments[i] = name
	}
	return strings.Join(segments, "/")
}

// unversionedURL changes only the name of a file that is served: /v1.0/carts and /v2.0/carts are two endpoints.
func unversionedURL(path string) string {
	file := strings.LastIndexByte(path, '/') + 1
	return path[:file] + unversionedPath(path[file:])
}

// unversionedRule takes the version out of an id that joins an advisory and a package. Other ids
// keep their numbers, as CIS-5.2.1 must.
func unversionedRule(id string) string {
	if !advisoryID.MatchString(id) {
		return id
	}
	return dottedVersion.ReplaceAllLiteralString(id, anyVersion)
}

func unversionedName(name string) string {
	if parts := bundleHash.FindStringSubmatch(name); parts != nil && !plainWords.MatchString(parts[2]) {
		name = parts[1] + anyVersion + parts[3]
	}
	if !strings.ContainsAny(name, "0123456789") {
		return name
	}
	name = dottedVersion.ReplaceAllLiteralString(name, anyVersion)
	name = joinedVersion.ReplaceAllString(name, "${1}"+anyVersion+"${2}")
	name = buildNumber.ReplaceAllString(name, "${1}"+anyVersion+"${2}")
	return buildID.ReplaceAllStringFunc(name, func(found string) string {
		parts := buildID.FindStringSubmatch(found)
		// Digits alone may be a migration's date, and letters alone a word.
		if strings.ContainsAny(parts[2], "0123456789") && strings.ContainsAny(parts[2], "abcdef") {
			return parts[1] + anyVersion + parts[3]
		}
		return found
	})
}
