<?php
// A wiki with ConfirmEdit's default captcha, a sum. WIKI_DATA is this start's own folder.

$wgSitename = 'Town wiki';
$wgServer = WebRequest::detectServer();
$wgScriptPath = '';
$wgSecretKey = 'for-tests-only';
$wgEnableEmail = false;
$wgPingback = false;

$wgDBtype = 'sqlite';
$wgDBname = 'wiki';
$wgSQLiteDataDir = getenv( 'WIKI_DATA' );
$wgMainCacheType = CACHE_DB;
$wgObjectCaches[CACHE_DB] = [
	'class' => SqlBagOStuff::class,
	'server' => [
		'type' => 'sqlite', 'dbname' => 'wikicache', 'tablePrefix' => '', 'dbDirectory' => $wgSQLiteDataDir,
		'variables' => [ 'synchronous' => 'OFF' ], 'trxMode' => 'IMMEDIATE', 'flags' => 0,
	],
];
$wgJobRunRate = 0;
$wgCacheDirectory = getenv( 'WIKI_CACHE' );
$wgLocalisationCacheConf['store'] = 'array';
$wgPasswordConfig['pbkdf2']['cost'] = '1';

// Each job comes through a proxy of its own, and counts as another visitor.
$wgCdnServersNoPurge = [ '127.0.0.1' ];
$wgUsePrivateIPs = true;

// Debian links extensions/ to a system folder.
$wgExtensionDirectory = "$IP/extensions-core";
$wgExtensionAssetsPath = '/extensions-core';
wfLoadSkin( 'Vector' );
wfLoadExtension( 'ConfirmEdit' );
$wgCaptchaBadLoginAttempts = 1;
