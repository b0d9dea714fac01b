<?php
// Signs and sends one request to Espejo. Needs PHP 8 and no extension or library.
//
//   export ESPEJO_URL=https://portal.example REPLICACION_SECRETO=…
//   php espejo.php GET '/reservaciones/replicacion/estado?ids=500123'
//   php espejo.php POST /reservaciones/replicacion/entrante entrante.json

declare(strict_types=1);

/** The two headers of the full signature. Make them anew for each attempt: they expire. */
function espejo_sign(string $secret, string $method, string $target, string $body): array
{
    [$path, $query] = explode('?', $target, 2) + [1 => ''];
    $time = (string) time();
    $text = implode("\n", ['v2', $time, $method, $path, $query, hash('sha256', $body)]);

    return ["X-Timestamp: $time", 'X-Signature: v2=' . hash_hmac('sha256', $text, $secret)];
}

/** Returns the status and the body of the reply. The status is 0 if none came. */
function espejo_call(string $url, string $secret, string $method, string $target, string $body = ''): array
{
    $stream = fopen($url . $target, 'r', false, stream_context_create(['http' => [
        'method' => $method,
        'header' => ['Content-Type: application/json', ...espejo_sign($secret, $method, $target, $body)],
        'content' => $body,     // the very bytes that were signed: encode the JSON once
        'timeout' => 60,        // longer than a long poll
        'follow_location' => 0, // a redirect means that the URL is wrong
        'ignore_errors' => true,
    ]]));
    if ($stream === false) {
        return [0, ''];
    }
    $statusLine = stream_get_meta_data($stream)['wrapper_data'][0];

    return [(int) explode(' ', $statusLine)[1], stream_get_contents($stream)];
}

if (PHP_SAPI === 'cli' && get_included_files()[0] === __FILE__) {
    $body = isset($argv[3]) ? file_get_contents($argv[3]) : '';
    [$status, $reply] = espejo_call(getenv('ESPEJO_URL'), getenv('REPLICACION_SECRETO'), $argv[1], $argv[2], $body);
    echo $reply, "\n";
    exit(intdiv($status, 100) === 2 ? 0 : 1);
}
