package stage

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// startLaravel deploys the reconstruction as a careful operator would: class map, cached config and routes.
func (p *Portal) startLaravel(ctx context.Context) error {
	fpm, err := findLaravel(ctx)
	if err != nil {
		return err
	}
	app := filepath.Join(p.dir, "laravel")
	if err := os.CopyFS(app, os.DirFS("tests/bench/laravel")); err != nil {
		return err
	}
	oracle, err := filepath.Abs("canonicalizer/testdata/Canonicalizer.php")
	if err != nil {
		return err
	}
	for _, step := range [][]string{{"deploy/classmap.php", oracle}, {"artisan", "config:cache"}, {"artisan", "route:cache"}} {
		php := exec.CommandContext(ctx, "php", step...)
		php.Dir, php.Env = app, p.env
		if _, err := Output(php); err != nil {
			return err
		}
	}

	if p.Addr, err = dbtest.FreeAddr(); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(p.Addr)
	names := strings.NewReplacer("@RUN@", p.dir, "@APP@", app, "@PORT@", port)
	for _, file := range []string{"nginx.conf", "php-fpm.conf", "php.ini"} {
		template, err := os.ReadFile(filepath.Join(app, "deploy", file))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(p.dir, file), []byte(names.Replace(string(template))), 0o600); err != nil {
			return err
		}
	}

	listens := func() bool { _, err := os.Stat(p.dir + "/fpm.sock"); return err == nil }
	err = p.serve(ctx, nil, listens, fpm, append(ifRoot("--allow-to-run-as-root"), "-y", p.dir+"/php-fpm.conf", "-c", p.dir+"/php.ini")...)
	if err != nil {
		return err
	}
	return p.serve(ctx, nil, rig.Answers("http://"+p.Addr, http.StatusNotFound),
		"nginx", append(ifRoot("-g", "user root;"), "-e", p.log(), "-c", p.dir+"/nginx.conf")...)
}

// findLaravel returns php-fpm's name, which carries PHP's version.
func findLaravel(ctx context.Context) (string, error) {
	fpm, err := Output(exec.CommandContext(ctx, "php", "-r", `
		if (extension_loaded('pdo_mysql') && extension_loaded('mbstring') && extension_loaded('Zend OPcache')
			&& stream_resolve_include_path('Illuminate/autoload.php')) echo 'php-fpm', PHP_MAJOR_VERSION, '.', PHP_MINOR_VERSION;`))
	if err != nil {
		return "", err
	}
	for _, program := range []string{fpm, "nginx"} {
		if _, err := exec.LookPath(program); err != nil {
			return "", errors.New("part of the baseline is missing: apt-get install nginx-light php-fpm php-mysql php-mbstring php-laravel-framework")
		}
	}
	return fpm, nil
}

// ifRoot gives the options without which a server refuses to run as root.
func ifRoot(options ...string) []string {
	if os.Geteuid() == 0 {
		return options
	}
	return nil
}
