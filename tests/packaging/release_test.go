package packaging

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	project    = "github.com/espejo-replica/espejo"
	goldenHash = "e114c39319559e3f5682f7e580a75ac701df131d936a9db4276e85599d84acb9"
	// No go.mod asks for this version until scripts/release makes it.
	version = "v0.987.0"
)

// newRepository commits the working tree's modules and scripts to a repository with no tags.
func newRepository(t *testing.T) shell {
	t.Helper()
	need(t, "git")
	repository := shell{dir: t.TempDir(), env: []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GOWORK=",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	modules, err := filepath.Glob(filepath.Join(rig.Root(t), "*", "go.mod"))
	require.NoError(t, err)
	for _, file := range append(modules, filepath.Join(rig.Root(t), "scripts", "release")) {
		folder := filepath.Dir(file)
		require.NoError(t, os.CopyFS(filepath.Join(repository.dir, filepath.Base(folder)), os.DirFS(folder)))
	}
	write(t, repository.dir, "go.work", read(t, "go.work"))
	write(t, repository.dir, "go.work.sum", read(t, "go.work.sum"))
	repository.run(t, "git", "init", "--quiet")
	repository.run(t, "git", "add", ".")
	repository.run(t, "git", "commit", "--quiet", "--message", "all")
	return repository
}

func assertReleaseRefuses(t *testing.T, repository shell, cause string, args ...string) {
	t.Helper()
	_, complaint, err := repository.try(t, "scripts/release", args...)
	assert.Error(t, err)
	assert.Contains(t, complaint, cause)
}

func TestReleaseRefusesABadVersionOrUncommittedWork(t *testing.T) {
	t.Parallel()
	repository := newRepository(t)
	assertReleaseRefuses(t, repository, "like v0.2.0", "0.2")
	assertReleaseRefuses(t, repository, "new module paths", "v2.0.0")
	write(t, repository.dir, "notes", "")
	assertReleaseRefuses(t, repository, "uncommitted", version)
	assert.Empty(t, repository.run(t, "git", "tag"))
}

func TestADryRunOfReleaseTagsNothing(t *testing.T) {
	t.Parallel()
	repository := newRepository(t)
	assert.Regexp(t, "^would tag canonicalizer/", repository.run(t, "scripts/release", "--dry-run", version))
	assert.Empty(t, repository.run(t, "git", "tag"))
}

func TestReleaseTagsEveryModuleOnce(t *testing.T) {
	t.Parallel()
	repository := newRepository(t)
	repository.run(t, "scripts/release", version)

	var want []string
	for module := range strings.FieldsSeq(repository.run(t, "go", "list", "-m")) {
		want = append(want, strings.TrimPrefix(module, project+"/")+"/"+version)
	}
	assert.ElementsMatch(t, want, strings.Fields(repository.run(t, "git", "tag", "--points-at", "HEAD")))
	assertReleaseRefuses(t, repository, "exists", version)
}

func TestAnotherModuleImportsTheReleasedLibraries(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	repository := newRepository(t)
	repository.run(t, "scripts/release", version)

	outside := newImporter(t, repository)
	outside.run(t, "go", "get", project+"/gateway/client@"+version)
	assertImporterWorks(t, outside)
	outside.run(t, "go", "get", project+"/canonicalizer@"+version)
	outside.run(t, "go", "vet", ".")
}

func TestAnotherModuleImportsTheLibrariesFromAnUntaggedClone(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	// The working tree goes on top of the project's history, which has the commit that the client requires.
	repository := newRepository(t)
	repository.run(t, "git", "fetch", "--quiet", "--no-tags", rig.Root(t), "HEAD")
	repository.run(t, "git", "reset", "--soft", "FETCH_HEAD")
	repository.run(t, "git", "commit", "--quiet", "--allow-empty", "--message", "the working tree")
	require.Empty(t, repository.run(t, "git", "tag"))

	pinned := regexp.MustCompile(`/canonicalizer v0\.0\.0-\d{14}-(\w+)`).FindStringSubmatch(read(t, "gateway/client/go.mod"))
	require.NotNil(t, pinned, "the client must require the canonicalizer by a commit")
	assert.Empty(t, repository.run(t, "git", "diff", "--name-only", pinned[1], "--", ":(glob)canonicalizer/*.go", ":!*_test.go"),
		"importers would get an older canonicalizer: require its last commit in every go.mod")

	outside := newImporter(t, repository)
	outside.run(t, "go", "get", project+"/gateway/client")
	assertImporterWorks(t, outside)

	outside.env = append(outside.env, "GOBIN="+outside.dir)
	outside.run(t, "go", "get", project+"/canonicalizer@latest")
	outside.run(t, "go", "install", project+"/canonicalizer/cmd/canonicalizer@latest")
	assert.FileExists(t, filepath.Join(outside.dir, "canonicalizer"))
}

// newImporter is another team's module, which requires nothing yet.
func newImporter(t *testing.T, repository shell) shell {
	t.Helper()
	// Its module cache is empty. The project comes from the repository above, and other libraries
	// from this machine's cache before the usual proxy.
	outside := shell{dir: t.TempDir(), env: []string{
		"GOWORK=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + t.TempDir(), "GOSUMDB=off", "GONOPROXY=" + project,
		"GOPROXY=file://" + shell{}.run(t, "go", "env", "GOMODCACHE") + "/cache/download," + shell{}.run(t, "go", "env", "GOPROXY"),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository.dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + project,
	}}
	require.NoError(t, os.CopyFS(outside.dir, os.DirFS("testdata/importer")))
	outside.run(t, "go", "mod", "init", "example.com/importer")
	return outside
}

func assertImporterWorks(t *testing.T, outside shell) {
	t.Helper()
	outside.run(t, "go", "mod", "tidy")
	modules := outside.run(t, "go", "list", "-m", "all")
	assert.Contains(t, modules, project+"/canonicalizer v0.0.0-")
	assert.NotRegexp(t, `gin-gonic|gorm\.io|go\.uber\.org/fx|espejo/internal|=>`, modules)

	d := rig.Start(t, rig.Together, dbtest.SQLite(t))
	golden := regexp.MustCompile(`(?m)^\{"name":"golden-v2",.*`).FindString(read(t, "canonicalizer/testdata/vectors.jsonl"))
	catalogue := rig.Catalogue(t)
	printed := outside.run(t, "go", "run", ".", d.URL, d.Secret,
		write(t, outside.dir, "golden.json", golden), write(t, outside.dir, "catalogue.json", string(rig.Encode(t, catalogue))))

	assert.Equal(t, []string{goldenHash, catalogue.Text("hash")}, strings.Fields(printed))
	assert.Equal(t, catalogue.Text("hash"), d.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK).Text("hashVivo"))
}
