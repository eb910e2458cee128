#!/bin/sh
# Runs nginx in the foreground with the study's settings. All its files are in the working directory.
# shellcheck disable=SC2154 # Sonde sets a variable for each dimension.
set -eu

case $access_log in
  unbuffered) log=access.log ;;
  buffered) log='access.log combined buffer=64k' ;;
  off) log=off ;;
esac
if [ "$open_file_cache" = true ]; then cache=max=100; else cache=off; fi
# Root's workers would become nobody, who may not be able to reach the working directory.
if [ "$(id -u)" = 0 ]; then user="user root $(id -gn);"; else user=; fi

cat > nginx.conf <<END
$user
daemon off;
pid nginx.pid;
error_log stderr;
worker_processes $workers;
events { multi_accept $multi_accept; }
http {
  keepalive_requests $keepalive_requests;
  access_log $log;
  open_file_cache $cache;
  sendfile $sendfile;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server { listen 127.0.0.1:$PORT; root site; }
}
END

# Debian keeps nginx off an ordinary user's PATH.
PATH=$PATH:/usr/sbin
exec nginx -p "$PWD/" -c nginx.conf
